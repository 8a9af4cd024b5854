// Who sent how much to whom.

// Even the least must stand out from white, in a cell of two pixels.
function shading(share) {
    return heat(0.25 + 0.75 * share);
}

class Matrix extends Figure {
    constructor(picture) {
        const side = clamp(80 * picture.bins, 240, 512);
        super("matrix", "Communication matrix", side + 110);
        Object.assign(this, {picture, side, left: (WIDTH - side) / 2, top: 56, cell: side / picture.bins, countsMessages: false});
        this.addSwitch("Count messages", "countsMessages");
    }

    drawAxes(pen) {
        const {left, top, side} = this;
        for (const rank of ticks(0, this.picture.ranks - 1, 8, 1)) {
            const offset = (Math.floor(rank / this.picture.bin) + 0.5) * this.cell;
            pen.text(String(rank), left + offset, top - 14, {align: "middle"});
            pen.text(String(rank), left - 10, top + offset, {align: "end"});
        }
        pen.text("to rank", left + side / 2, 14, {align: "middle", colour: FAINT});
        pen.text("from rank", left - 64, top + side / 2, {align: "end", colour: FAINT});
        pen.line([left, top, left + side, top, left + side, top + side, left, top + side, left, top], "#999999");
    }

    draw(pen) {
        const {bins, bin} = this.picture;
        const values = this.countsMessages ? this.picture.messages : this.picture.bytes;
        const format = this.countsMessages ? count => Math.round(count).toLocaleString("en") : amount;
        const most = values.reduce((a, b) => Math.max(a, b), 1);
        const least = Math.min(values.reduce((a, b) => b > 0 ? Math.min(a, b) : a, most), most / 10);
        const shades = range(33).map(() => []);
        const labels = [];
        values.forEach((value, i) => {
            if (value === 0) return;
            const shade = Math.round(32 * Math.log(value / least) / Math.log(most / least));
            const [x, y] = [this.left + i % bins * this.cell, this.top + Math.floor(i / bins) * this.cell];
            const side = this.cell - (this.cell > 12 ? 2 : 0);
            shades[shade].push(x, y, side, side);
            if (this.cell >= 60)
                labels.push([format(value), x + side / 2, y + side / 2, {align: "middle", size: this.cell / 5.2, colour: shade > 14 ? "#ffffff" : INK}]);
        });
        shades.forEach((boxes, shade) => pen.boxes(boxes, shading(shade / 32)));
        for (const label of labels) pen.text(...label);
        this.drawAxes(pen);
        drawHeatScale(pen, WIDTH / 2 - 240, this.top + this.side + 32, this.countsMessages ? "messages" : "bytes", [format(least), format(most)], shading);
        return `Messages inside collectives count too. The scale is logarithmic, and white is nothing.` +
            (bin > 1 ? ` A cell sums ${bin} by ${bin} ranks.` : "");
    }

    describe(x, y) {
        const {bins, bin, ranks, bytes, messages} = this.picture;
        const [to, from] = [x - this.left, y - this.top].map(offset => Math.floor(offset / this.cell));
        const name = index => bin > 1 ? `ranks ${index * bin}–${Math.min(index * bin + bin, ranks) - 1}` : `rank ${index}`;
        return Math.min(to, from) >= 0 && Math.max(to, from) < bins &&
            `${name(from)} to ${name(to)}\n${amount(bytes[from * bins + to])} in ${counted(Math.round(messages[from * bins + to]), "message")}`;
    }
}
