// A collective: what it does to the data, and an algorithm for it step by step.

const STEP_MILLISECONDS = 1100;
const PAUSE_MILLISECONDS = 700;

// A cell has a stripe for each rank whose data is in it.
function drawCell(pen, cell, [x, y, width, height], isNew = false) {
    const border = isNew ? 3 : 1;
    pen.boxes([x, y, width, height], isNew ? INK : "#bbbbbb");
    pen.boxes([x + border, y + border, width - 2 * border, height - 2 * border], cell ? "#ffffff" : "#f4f4f4");
    if (!cell) return;
    const stripe = (width - 2 * border) / cell.ranks.length;
    const size = Math.min(20, 0.5 * height, TEXT_SIZE * (width - 8) / textWidth(cell.text));
    const band = size >= 9 ? 0.3 * height : height - 2 * border;
    cell.ranks.forEach((rank, i) => pen.boxes([x + border + i * stripe, y + height - border - band, stripe, band], PALETTE[rank % PALETTE.length]));
    if (size >= 9) pen.text(cell.text, x + width / 2, y + 0.36 * height, {align: "middle", size});
}

function rowPitch(rows) {
    return clamp(600 / rows, 36, 64);
}

class BeforeAndAfter extends Figure {
    constructor(results) {
        super("data", "What it does", 44 + results.ranks * rowPitch(results.ranks));
        this.results = results;
    }

    draw(pen) {
        const {before, after, ranks} = this.results;
        const pitch = rowPitch(ranks);
        const width = Math.min(500 / before[0].length, 220);
        const lefts = [WIDTH / 2 - width * before[0].length, WIDTH / 2 + 90];
        [before, after].forEach((rows, side) => {
            pen.text(side ? "after" : "before", lefts[side], 16, {size: 18, weight: 600});
            rows.forEach((row, rank) => row.forEach((cell, column) =>
                drawCell(pen, cell, [lefts[side] + column * width, 38 + rank * pitch, width - 4, pitch - 8])));
        });
        range(ranks).forEach(rank => pen.text(`rank ${rank}`, lefts[0] - 14, 34 + (rank + 0.5) * pitch, {align: "end"}));
        const middle = 34 + ranks * pitch / 2;
        drawArrow(pen, [WIDTH / 2 + 16, middle, WIDTH / 2 + 70, middle], INK, 3, 14);
        return this.results.notation;
    }
}

// `time` counts steps: at 2.5, two are done and the third one's messages are halfway.
class Steps extends Figure {
    constructor(algorithm) {
        const pitch = rowPitch(algorithm.rows.length);
        super("steps", `${algorithm.name}, step by step`, 50 + algorithm.rows.length * pitch);
        Object.assign(this, {algorithm, pitch, time: 0, goal: 0, last: algorithm.steps.length});
        this.cellWidth = Math.min(780 / algorithm.start[0].length, 240);
        this.left = (WIDTH + 100 - this.cellWidth * algorithm.start[0].length) / 2 - 110;
        this.addButton("Start", () => this.jump(0));
        this.addButton("Back", () => this.jump(Math.ceil(this.time) - 1));
        this.addButton("Next", () => this.playTo(Math.ceil(this.time) + 1));
        this.playButton = this.addButton("Play", () => this.goal > this.time ? this.jump(Math.ceil(this.time)) : this.playAll());
        document.onkeydown = event => {
            if (event.key === "ArrowRight") this.playTo(Math.ceil(this.time) + 1);
            if (event.key === "ArrowLeft") this.jump(Math.ceil(this.time) - 1);
            this.redraw();
        };
    }

    jump(step) {
        cancelAnimationFrame(this.frame);
        this.time = this.goal = clamp(step, 0, this.last);
    }

    playAll() {
        if (this.time === this.last) this.jump(0);
        this.playTo(this.last);
    }

    playTo(goal) {
        const [start, first] = [performance.now(), Math.ceil(this.time)];
        const moves = !matchMedia("(prefers-reduced-motion: reduce)").matches;
        const advance = () => {
            const cycles = (performance.now() - start + 1) / (STEP_MILLISECONDS + PAUSE_MILLISECONDS);
            const within = moves ? Math.min(cycles % 1 * (1 + PAUSE_MILLISECONDS / STEP_MILLISECONDS), 1) : 1;
            this.time = Math.min(first + Math.floor(cycles) + within, this.goal);
            if (this.time < this.goal) this.frame = requestAnimationFrame(advance);
            this.redraw();
        };
        this.jump(first);
        this.goal = Math.min(goal, this.last);
        advance();
    }

    box(row, column) {
        return [this.left + column * this.cellWidth, 44 + row * this.pitch, this.cellWidth - 4, this.pitch - 8];
    }

    // Arrows stand to the right, in as few lanes as keep them apart.
    drawSends(pen, sends) {
        const lanes = [];
        const placed = sends.map(({from, to}) => {
            const [low, high] = [Math.min(from, to), Math.max(from, to)];
            let lane = lanes.find(taken => taken.every(([top, bottom]) => bottom <= low || top >= high));
            if (!lane) lanes.push(lane = []);
            lane.push([low, high]);
            return lanes.indexOf(lane);
        });
        const right = this.box(0, this.algorithm.start[0].length)[0] + 20;
        const gap = Math.min(26, (WIDTH - right - 10) / lanes.length);
        sends.forEach(({from, to}, i) => {
            const [x, inset] = [right + placed[i] * gap, 6 * Math.sign(to - from)];
            const y = row => this.box(row, 0)[1] + this.pitch / 2 - 4;
            drawArrow(pen, [x, y(from) + inset, x, y(to) - inset], INK, clamp(gap / 8, 0.6, 2.5), clamp(gap / 2, 3, 11));
        });
    }

    draw(pen) {
        const {steps, start, rows, note} = this.algorithm;
        const done = Math.floor(this.time);
        const along = this.time - done;
        const data = done ? steps[done - 1].data : start;
        const {sends} = steps[Math.ceil(this.time) - 1] || {sends: []};
        const isNew = (row, column) => along === 0 && sends.some(send => send.to === row && send.columns.includes(column));
        const action = sends.every(send => send.combines) ? "send and combine" : sends.some(send => send.combines) ? "send; some combine" : "send";
        pen.text(this.time ? `step ${Math.ceil(this.time)} of ${this.last}: ${action}` : `before the first of ${counted(this.last, "step")}`,
            this.left, 18, {size: 20, weight: 600});
        data.forEach((cells, row) => {
            pen.text(rows[row], this.left - 14, this.box(row, 0)[1] + this.pitch / 2 - 4, {align: "end"});
            cells.forEach((cell, column) => drawCell(pen, cell, this.box(row, column), isNew(row, column)));
        });
        this.drawSends(pen, sends);
        const eased = along * along * (3 - 2 * along);
        for (const {from, to, columns} of along ? sends : [])
            for (const column of columns) drawCell(pen, data[from][column], this.box(from + eased * (to - from), column), true);
        this.playButton.textContent = this.goal > this.time ? "Pause" : "Play";
        return `${note} The arrow keys step too.`;
    }
}

function addWalkthrough(results) {
    const {algorithm} = results;
    addHeadline(`${results.collective} on ${counted(results.ranks, "rank")}`, results.meaning);
    new BeforeAndAfter(results).show();
    if (algorithm) {
        const steps = new Steps(algorithm);
        steps.canvas.before(element("p", {}, algorithm.idea));
        steps.section.append(table(["cost", ""], [["in general", algorithm.cost.formula], ["in these steps", algorithm.counted.formula]]));
        steps.show();
    }
    addSection("algorithms", "Its algorithms", table(["algorithm", "library", "cost"],
        results.algorithms.map(each => [each.name, each.library, each.cost.formula])), element("p", {className: "note"}, results.symbols));
}
