// Two pens with the same strokes: a canvas is quick to redraw, and SVG is what a figure is saved as.

const FONT = 'system-ui, "DejaVu Sans", sans-serif';
const TEXT_SIZE = 16;

// `boxes` is flat: x, y, width, height, and so on. So are `points`: x, y, and so on.
class CanvasPen {
    constructor(canvas, width, height) {
        const scale = clamp(Math.ceil(window.devicePixelRatio), 1, 3);
        canvas.width = width * scale;
        canvas.height = height * scale;
        this.context = canvas.getContext("2d");
        this.context.scale(scale, scale);
        this.context.lineJoin = this.context.lineCap = "round";
    }

    boxes(boxes, colour) {
        this.context.fillStyle = colour;
        for (let i = 0; i < boxes.length; i += 4) this.context.fillRect(boxes[i], boxes[i + 1], boxes[i + 2], boxes[i + 3]);
    }

    line(points, colour, width = 1) {
        Object.assign(this.context, {strokeStyle: colour, lineWidth: width});
        this.context.beginPath();
        for (let i = 0; i < points.length; i += 2) this.context.lineTo(points[i], points[i + 1]);
        this.context.stroke();
    }

    text(words, x, y, {align = "start", colour = INK, size = TEXT_SIZE, weight = 400} = {}) {
        const textAlign = align === "middle" ? "center" : align;
        Object.assign(this.context, {fillStyle: colour, font: `${weight} ${size}px ${FONT}`, textAlign});
        this.context.fillText(words, x, y + 0.35 * size);
    }

    within(box, draw) {
        this.context.save();
        this.context.beginPath();
        this.context.rect(...box);
        this.context.clip();
        draw();
        this.context.restore();
    }
}

class SvgPen {
    constructor(width, height) {
        this.root = this.add("svg", {viewBox: `0 0 ${width} ${height}`, width, height, "font-family": FONT});
        this.parent = this.root;
    }

    add(tag, attributes, parent = this.parent) {
        const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
        for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
        return parent ? parent.appendChild(made) : made;
    }

    static rounded(numbers) {
        return numbers.map(number => Math.round(number * 100) / 100);
    }

    boxes(boxes, colour) {
        const n = SvgPen.rounded(boxes);
        const outline = i => `M${n[i]} ${n[i + 1]}h${n[i + 2]}v${n[i + 3]}h${-n[i + 2]}z`;
        this.add("path", {d: range(n.length / 4).map(box => outline(4 * box)).join(""), fill: colour});
    }

    line(points, colour, width = 1) {
        this.add("polyline", {points: SvgPen.rounded(points).join(" "), fill: "none", stroke: colour,
            "stroke-width": width, "stroke-linecap": "round", "stroke-linejoin": "round"});
    }

    text(words, x, y, {align = "start", colour = INK, size = TEXT_SIZE, weight = 400} = {}) {
        const made = this.add("text", {x, y: y + 0.35 * size, fill: colour, "font-size": size, "font-weight": weight,
            "text-anchor": align});
        made.textContent = words.replace(/\p{Cc}/gu, " ");
    }

    within([x, y, width, height], draw) {
        this.parent = this.add("svg", {x, y, width, height, viewBox: `${x} ${y} ${width} ${height}`});
        draw();
        this.parent = this.root;
    }
}

// Errs on the wide side, since a saved figure may be shown in another font.
function textWidth(words, size = TEXT_SIZE) {
    return 0.62 * size * words.length;
}

function drawArrow(pen, [x1, y1, x2, y2], colour, width, head) {
    const angle = Math.atan2(y2 - y1, x2 - x1);
    const barb = turn => [x2 - head * Math.cos(angle + turn), y2 - head * Math.sin(angle + turn)];
    pen.line([x1, y1, x2, y2], colour, width);
    pen.line([...barb(0.4), x2, y2, ...barb(-0.4)], colour, width);
}

function drawPlate(pen, {x, y, width, height}, words, fill = "#ffffff", colour = INK) {
    pen.boxes([x - width / 2, y - height / 2, width, height], INK);
    pen.boxes([x - width / 2 + 1, y - height / 2 + 1, width - 2, height - 2], fill);
    const size = Math.min(TEXT_SIZE, TEXT_SIZE * (width - 4) / textWidth(words));
    if (size >= 10) pen.text(words, x, y, {align: "middle", size, colour});
}

function drawHeatScale(pen, x, y, title, [low, high], colourOf = heat) {
    const width = 200;
    const left = x + textWidth(title) + textWidth(low) + 16;
    pen.text(title, x, y, {colour: FAINT});
    pen.text(low, left - 8, y, {align: "end"});
    range(width / 4).forEach(i => pen.boxes([left + 4 * i, y - 8, 4.5, 16], colourOf(4 * i / (width - 4))));
    pen.text(high, left + width + 8, y);
}

function distanceToLine(x, y, points) {
    return Math.min(...range(points.length / 2 - 1).map(piece => {
        const [x1, y1, x2, y2] = points.slice(2 * piece, 2 * piece + 4);
        const along = clamp(((x - x1) * (x2 - x1) + (y - y1) * (y2 - y1)) / ((x2 - x1) ** 2 + (y2 - y1) ** 2 || 1), 0, 1);
        return Math.hypot(x - x1 - along * (x2 - x1), y - y1 - along * (y2 - y1));
    }));
}
