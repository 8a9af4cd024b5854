// Numbers as text, colours, and making elements. Text from a run only ever becomes a text node.

const INK = "#1a1a1a";
const FAINT = "#555555";
// Okabe and Ito's colours, which stay apart with any colour vision.
const PALETTE = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#777777"];
const ACTIVITY_COLOURS = {compute: "#0072b2", transfer: "#f2b134", waiting: "#e4e4e4"};

function clamp(value, least, most) {
    return Math.min(Math.max(value, least), most);
}

function range(count) {
    return Array.from({length: count}, (_, index) => index);
}

function scaled(value, units, digits = 3) {
    const power = value > 0 ? clamp(Math.floor(Math.log10(value * 1.000001) / 3), 0, units.length - 1) : 0;
    return `${Number((value / 1000 ** power).toPrecision(digits))} ${units[power]}`;
}

function duration(microseconds, digits = 4) {
    return microseconds === 0 ? "0" : scaled(microseconds * 1000, ["ns", "µs", "ms", "s"], digits);
}

function amount(bytes) {
    return scaled(bytes, ["B", "kB", "MB", "GB", "TB", "PB"]);
}

function exactSize(bytes) {
    const power = [4, 3, 2, 1].find(each => bytes > 0 && bytes % 1024 ** each === 0);
    return power ? `${bytes / 1024 ** power} ${" KMGT"[power]}iB` : amount(bytes);
}

function counted(count, noun) {
    return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

function percent(share) {
    return `${Math.round(100 * share)}%`;
}

// From 0 to 1 it only gets darker, so it also reads in grey.
function heat(share) {
    const stops = [[205, 210, 216], [246, 190, 70], [226, 100, 30], [160, 30, 80], [50, 10, 80]];
    const place = clamp(share, 0, 1) * (stops.length - 1);
    const low = Math.min(Math.floor(place), stops.length - 2);
    return `rgb(${stops[low].map((part, i) => Math.round(part + (stops[low + 1][i] - part) * (place - low)))})`;
}

function inkOn(colour) {
    return ["#0072b2", "#009e73", "#d55e00", "#777777"].includes(colour) ? "#ffffff" : INK;
}

// Round values from `least` to `most`, about `wanted` of them.
function ticks(least, most, wanted, smallestStep = 0) {
    const rough = Math.max((most - least) / wanted, smallestStep);
    const decade = 10 ** Math.floor(Math.log10(rough));
    const step = decade * [1, 2, 5, 10].find(factor => factor * decade >= rough * 0.999);
    const first = Math.ceil(least / step);
    return range(Math.max(Math.floor(most / step) - first + 1, 0)).map(i => (first + i) * step);
}

function element(tag, properties = {}, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
}

function table(headings, rows) {
    const row = (tag, cells) => element("tr", {}, ...cells.map(cell => element(tag, {}, cell)));
    return element("table", {}, row("th", headings), ...rows.map(cells => row("td", cells)));
}
