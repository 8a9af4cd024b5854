// The sections of a page, and figures that can be redrawn, pointed at and saved.

const WIDTH = 1200;
const FOOTNOTE_HEIGHT = 28;

function addSection(id, title, ...content) {
    const section = element("section", {id}, element("header", {}, element("h2", {}, title)), ...content);
    return document.querySelector("main").appendChild(section);
}

function addButton(section, words, onclick) {
    return section.firstChild.appendChild(element("button", {onclick}, words));
}

function addSaveButton(section, makeSvg) {
    addButton(section, "Save SVG", () => {
        const file = new Blob([new XMLSerializer().serializeToString(makeSvg())], {type: "image/svg+xml"});
        element("a", {href: URL.createObjectURL(file), download: `${section.id}.svg`}).click();
    });
}

function showTip(event, words) {
    const tip = Object.assign(document.getElementById("tip"), {hidden: !words, textContent: words || ""});
    tip.style.left = `${Math.min(event.clientX + 14, window.innerWidth - tip.offsetWidth - 20)}px`;
    tip.style.top = `${Math.min(event.clientY + 18, window.innerHeight - tip.offsetHeight - 4)}px`;
}

// A subclass has draw(pen), which may return a caption, and may have describe(x, y) for the tip.
class Figure {
    constructor(id, title, height) {
        this.height = height;
        this.canvas = element("canvas");
        this.canvas.setAttribute("role", "img");
        this.canvas.setAttribute("aria-label", title);
        this.caption = element("p", {className: "note"});
        this.section = addSection(id, title, this.canvas, this.caption);
        this.canvas.onmousemove = event => showTip(event, this.describe && this.describe(...this.pointOf(event)));
        this.canvas.onmouseleave = event => showTip(event, null);
    }

    pointOf(event) {
        const box = this.canvas.getBoundingClientRect();
        return [(event.clientX - box.left) * WIDTH / box.width, (event.clientY - box.top) * this.height / box.height];
    }

    paint(pen) {
        pen.boxes([0, 0, WIDTH, this.height], "#ffffff");
        this.caption.textContent = this.draw(pen) || "";
        return pen;
    }

    redraw() {
        this.paint(new CanvasPen(this.canvas, WIDTH, this.height));
    }

    // A saved figure leaves the page's notes behind, so it has them in short at its foot.
    asSvg() {
        const pen = this.paint(new SvgPen(WIDTH, this.height + (Figure.footnote ? FOOTNOTE_HEIGHT : 0)));
        if (Figure.footnote) {
            pen.boxes([0, this.height, WIDTH, FOOTNOTE_HEIGHT], "#ffffff");
            pen.text(Figure.footnote, 0, this.height + FOOTNOTE_HEIGHT / 2, {colour: FAINT});
        }
        return pen.root;
    }

    show() {
        addSaveButton(this.section, () => this.asSvg());
        this.redraw();
    }

    addButton(words, change) {
        return addButton(this.section, words, () => {
            change();
            this.redraw();
        });
    }

    // A button for a flag of the figure.
    addSwitch(words, flag) {
        const button = this.addButton(words, () => button.setAttribute("aria-pressed", this[flag] = !this[flag]));
        button.setAttribute("aria-pressed", this[flag]);
    }
}

// One that came as SVG.
function addChart({id, title, svg}) {
    const chart = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
    addSaveButton(addSection(id, title, chart), () => chart);
}
