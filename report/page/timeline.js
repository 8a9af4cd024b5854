// A row for each rank, with messages and the critical path over them.

const SPAN = 4; // numbers in a row for each: its end, the percentages of compute and transfer, and its label
const MOST_LINES = 512;
const MOST_ARROWS = 400;

// The position of the first span of `row` that ends after `time`.
function spanAt(row, time) {
    let [low, high] = [0, row.length / SPAN];
    while (low < high) {
        const middle = (low + high) >> 1;
        if (row[middle * SPAN] > time) high = middle;
        else low = middle + 1;
    }
    return low * SPAN;
}

function computeOf(row) {
    return range(row.length / SPAN).reduce((sum, i) => sum + (row[SPAN * i] - (row[SPAN * i - SPAN] || 0)) * row[SPAN * i + 1], 0);
}

class Timeline extends Figure {
    constructor(picture) {
        const height = clamp(56 * picture.rows.length, 112, MOST_LINES);
        super("timeline", "Timeline", height + 76);
        Object.assign(this, {picture, showsMessages: true, computes: picture.rows.map(computeOf)});
        this.showsPath = picture.arrowsSeen > 0 || this.computes.some(time => time > 0);
        this.plot = {x: 100, y: 38, width: WIDTH - 130, height};
        this.setView(0, picture.time, 0, picture.rows.length);
        this.addSwitch("Messages", "showsMessages");
        this.addSwitch("Critical path", "showsPath");
        this.addButton("Zoom in", () => this.zoom(0.5, 0.5));
        this.addButton("Zoom out", () => this.zoom(2, 0.5));
        this.addButton("Earlier", () => this.pan(-0.5));
        this.addButton("Later", () => this.pan(0.5));
        this.addButton("All", () => this.setView(0, picture.time, 0, picture.rows.length));
        this.listen();
    }

    setView(from, length, firstRow = this.firstRow, rowCount = this.rowCount) {
        this.length = clamp(length, this.picture.time / 1e7, this.picture.time);
        Object.assign(this, {from: clamp(from, 0, this.picture.time - this.length), firstRow, rowCount});
    }

    zoom(factor, anchor) {
        this.setView(this.from + this.length * anchor * (1 - factor), this.length * factor);
    }

    pan(share) {
        this.setView(this.from + share * this.length, this.length);
    }

    zoomToBox([x1, y1], [x2, y2]) {
        const [top, bottom] = [Math.min(y1, y2), Math.max(y1, y2)].map(y => this.rowAt(y));
        const rows = Math.abs(y2 - y1) > 16 ? [top, bottom - top + 1] : [];
        this.setView(this.timeAt(Math.min(x1, x2)), this.length * Math.abs(x2 - x1) / this.plot.width, ...rows);
    }

    listen() {
        let anchor = null;
        this.canvas.style.cursor = "crosshair";
        this.canvas.onpointerdown = event => {
            anchor = this.pointOf(event);
            this.canvas.setPointerCapture(event.pointerId);
        };
        this.canvas.onpointermove = event => {
            if (!anchor) return;
            const [x, y] = this.pointOf(event);
            this.selection = [anchor[0], anchor[1], x, anchor[1], x, y, anchor[0], y, ...anchor];
            this.redraw();
        };
        this.canvas.onpointerup = event => {
            if (anchor && Math.abs(this.pointOf(event)[0] - anchor[0]) > 6) this.zoomToBox(anchor, this.pointOf(event));
            anchor = this.selection = null;
            this.redraw();
        };
        this.canvas.onwheel = event => {
            if (!event.ctrlKey) return;
            event.preventDefault();
            this.zoom(event.deltaY > 0 ? 1.25 : 0.8, (this.pointOf(event)[0] - this.plot.x) / this.plot.width);
            this.redraw();
        };
    }

    xOf(time) {
        return this.plot.x + this.plot.width * (time - this.from) / this.length;
    }

    yOf(rank) {
        return this.plot.y + this.plot.height * (rank / this.picture.stride - this.firstRow + 0.5) / this.rowCount;
    }

    timeAt(x) {
        return this.from + this.length * (x - this.plot.x) / this.plot.width;
    }

    rowAt(y) {
        return this.firstRow + clamp(Math.floor(this.rowCount * (y - this.plot.y) / this.plot.height), 0, this.rowCount - 1);
    }

    // Where several rows share a line, it shows the one that computes most, so that a straggler is never hidden.
    visibleRows() {
        const lines = Math.min(this.rowCount, MOST_LINES);
        const start = line => this.firstRow + Math.floor(line * this.rowCount / lines);
        return range(lines).map(line => range(start(line + 1) - start(line)).map(i => start(line) + i)
            .reduce((best, row) => this.computes[row] > this.computes[best] ? row : best));
    }

    // A span that stands for several is split by their shares: from top to bottom if there is room.
    addRow(row, y, height, shapes) {
        for (let i = spanAt(row, this.from); i < row.length && (row[i - SPAN] || 0) < this.from + this.length; i += SPAN) {
            const x = Math.max(this.xOf(row[i - SPAN] || 0), this.plot.x);
            const width = Math.min(this.xOf(row[i]), this.plot.x + this.plot.width) - x;
            let used = 0;
            ["compute", "transfer"].forEach((activity, which) => {
                const share = row[i + 1 + which] / 100;
                if (share > 0 && height >= 8) shapes[activity].push(x, y + used * height, width, share * height);
                else if (share > 0) shapes[activity].push(x + used * width, y, share * width, height);
                used += share;
            });
            const label = this.picture.labels[row[i + 3]];
            if (height >= 16 && label && textWidth(label, 15) < width - 8)
                shapes.labels.push([label, x + 5, y + Math.min(height / 2, 12), {size: 15, colour: row[i + 1] > 50 ? "#ffffff" : INK}]);
        }
    }

    drawRows(pen) {
        const rows = this.visibleRows();
        const pitch = this.plot.height / rows.length;
        const gap = pitch >= 8 ? Math.min(pitch / 6, 8) : 0;
        const shapes = {waiting: [], compute: [], transfer: [], labels: []};
        rows.forEach((row, line) => {
            const y = this.plot.y + line * pitch + gap / 2;
            shapes.waiting.push(this.plot.x, y, this.plot.width, pitch - gap);
            this.addRow(this.picture.rows[row], y, pitch - gap, shapes);
        });
        for (const activity of ["waiting", "transfer", "compute"]) pen.boxes(shapes[activity], ACTIVITY_COLOURS[activity]);
        for (const label of shapes.labels) pen.text(...label);
    }

    drawMessages(pen) {
        const isShown = rank => rank / this.picture.stride >= this.firstRow && rank / this.picture.stride < this.firstRow + this.rowCount;
        const inView = this.picture.arrows.filter(([from, to, sent, arrived]) =>
            arrived >= this.from && sent <= this.from + this.length && (isShown(from) || isShown(to)));
        const count = Math.min(inView.length, MOST_ARROWS);
        const colour = count > 100 ? "rgba(0,0,0,0.25)" : "rgba(0,0,0,0.6)";
        for (const i of range(count)) {
            const [from, to, sent, arrived] = inView[Math.floor(i * inView.length / count)];
            drawArrow(pen, [this.xOf(sent), this.yOf(from), this.xOf(arrived), this.yOf(to)], colour, 1, count > 100 ? 4 : 8);
        }
        return count < inView.length || this.picture.arrows.length < this.picture.arrowsSeen ?
            ` The arrows are a sample of ${counted(this.picture.arrowsSeen, "message")}.` : "";
    }

    drawPath(pen) {
        const all = this.picture.path;
        const inView = all.filter((_, i) => (all[i + 1] || all[i])[0] <= this.from + this.length && (all[i - 1] || all[i])[0] >= this.from);
        const points = inView.flatMap(([time, rank]) => [this.xOf(time), this.yOf(rank)]);
        const width = inView.length > 60 ? 1.5 : 3;
        pen.line(points, "#ffffff", 2 * width);
        pen.line(points, "#000000", width);
    }

    drawAxes(pen) {
        const {x, y, height} = this.plot;
        const digits = 3 + Math.ceil(Math.log10((this.from + this.length) / this.length));
        for (const time of ticks(this.from, this.from + this.length, 8)) {
            pen.line([this.xOf(time), y + height, this.xOf(time), y + height + 6], FAINT);
            pen.text(duration(time, digits), this.xOf(time), y + height + 20, {align: "middle"});
        }
        for (const row of ticks(this.firstRow, this.firstRow + this.rowCount - 1, height / 30, 1))
            pen.text(`rank ${row * this.picture.stride}`, x - 8, this.yOf(row * this.picture.stride), {align: "end"});
        Object.entries(ACTIVITY_COLOURS).forEach(([name, colour], i) => {
            pen.boxes([x + 130 * i, 6, 18, 18], colour);
            pen.text(name, x + 130 * i + 26, 15);
        });
        drawArrow(pen, [x + 390, 15, x + 420, 15], FAINT, 1, 8);
        pen.text("message", x + 428, 15);
        pen.line([x + 535, 15, x + 565, 15], "#000000", 3);
        pen.text("critical path", x + 575, 15);
    }

    draw(pen) {
        let caption = "Drag a box to zoom, or hold Ctrl and scroll.";
        if (this.picture.stride > 1) caption += ` One rank in ${this.picture.stride} has a row.`;
        if (this.picture.arrowsSeen === 0 && this.picture.messages.some(count => count > 0))
            caption += " A collective that is simulated as one flow has no arrows.";
        if (this.rowCount > MOST_LINES) caption += " Where ranks share a line, it shows the one that computes most.";
        pen.within(Object.values(this.plot), () => {
            this.drawRows(pen);
            if (this.showsMessages) caption += this.drawMessages(pen);
            if (this.showsPath) this.drawPath(pen);
            if (this.selection) pen.line(this.selection, INK, 2);
        });
        this.drawAxes(pen);
        return caption;
    }

    describe(x, y) {
        const row = this.picture.rows[this.rowAt(y)];
        const i = spanAt(row, this.timeAt(x));
        if (x < this.plot.x || y < this.plot.y || y > this.plot.y + this.plot.height || i >= row.length) return null;
        const shares = {compute: row[i + 1], transfer: row[i + 2], waiting: 100 - row[i + 1] - row[i + 2]};
        const parts = Object.entries(shares).filter(([, share]) => share > 0).map(([name, share]) => share < 100 ? `${name} ${share}%` : name);
        const start = row[i - SPAN] || 0;
        return `rank ${this.rowAt(y) * this.picture.stride} ${this.picture.labels[row[i + 3]]}\n` +
            `${parts.join(", ")}\n${duration(row[i] - start)} from ${duration(start, 6)}`;
    }
}
