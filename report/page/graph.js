// Hardware as plates joined by links, whose colour and width show their load.

function kindOf(name) {
    return name.replace(/\d.*/, "");
}

function byName(a, b) {
    return a.name.localeCompare(b.name, "en", {numeric: true});
}

// A subclass fills it with join(), and gives each vertex an x, y, width and height.
class Graph extends Figure {
    clear() {
        this.vertices = new Map();
        this.edges = new Map();
    }

    vertex(name) {
        if (!this.vertices.has(name)) this.vertices.set(name, {name, label: name, neighbours: new Set(), notes: []});
        return this.vertices.get(name);
    }

    // All the links between two vertices, either way, are drawn as one, with the highest load.
    join(from, to, load, note) {
        const [a, b] = [this.vertex(from), this.vertex(to)];
        const key = [from, to].sort().join("\n");
        if (!this.edges.has(key)) this.edges.set(key, {a, b, load: 0, notes: []});
        const edge = this.edges.get(key);
        edge.load = Math.max(edge.load, load);
        edge.notes.push(note);
        a.neighbours.add(b);
        b.neighbours.add(a);
    }

    // One between two plates of a row bends away from the row, by `bend` times its length.
    route({a, b}, bend) {
        if (b.isBar) return [a.x, a.y, a.x, b.y];
        if (a.y !== b.y || bend === 0) return [a.x, a.y, b.x, b.y];
        const depth = bend * Math.abs(b.x - a.x);
        return range(17).flatMap(i => [a.x + (b.x - a.x) * i / 16, a.y + depth * i * (16 - i) / 64]);
    }

    drawGraph(pen, bendOf = () => 0) {
        const thickest = clamp(600 / this.edges.size, 2, 8);
        for (const edge of [...this.edges.values()].sort((a, b) => a.load - b.load)) {
            edge.points = this.route(edge, bendOf(edge));
            pen.line(edge.points, heat(edge.load / 100), thickest * (0.3 + 0.7 * edge.load / 100));
        }
        for (const vertex of this.vertices.values()) {
            const fill = vertex.load === undefined ? "#ffffff" : heat(vertex.load / 100);
            if (vertex.width < 9) pen.boxes([vertex.x - vertex.width / 2, vertex.y - vertex.height / 2, vertex.width, vertex.height], fill);
            else drawPlate(pen, vertex, vertex.label, fill, vertex.load > 55 ? "#ffffff" : INK);
        }
        drawHeatScale(pen, 0, this.height - 14, "busy for", ["0%", "100% of the run"]);
    }

    vertexAt(x, y) {
        return [...this.vertices.values()].find(each => Math.abs(x - each.x) <= each.width / 2 + 1 && Math.abs(y - each.y) <= each.height / 2);
    }

    describe(x, y) {
        const vertex = this.vertexAt(x, y);
        if (vertex) return [vertex.name, ...vertex.notes].join("\n");
        const near = [...this.edges.values()].filter(edge => distanceToLine(x, y, edge.points) < 5);
        return near.length > 0 && near.reduce((a, b) => b.load > a.load ? b : a).notes.slice(0, 8).join("\n");
    }
}

function spread(row, y, widest) {
    const pitch = (WIDTH - 20) / row.length;
    row.forEach((vertex, i) => Object.assign(vertex, {x: 10 + (i + 0.5) * pitch, y, width: Math.min(widest, 0.86 * pitch), height: 36}));
}
