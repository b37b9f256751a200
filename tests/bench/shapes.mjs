// A triangle mesh in named parts, the shapes to fill it with, and its OBJ and GLB files.

/** Each part has flat lists of `positions` and of `indexes` into them. */
export class Mesh {
  parts = [];
  triangles = 0;

  /** Starts a part, which takes what is added next. */
  part(name) {
    this.parts.push({ name, positions: [], indexes: [] });
    return this;
  }

  /** The surface `point(u, v)`, for u and v from 0 to 1, in `2 * columns * rows` triangles. */
  surface(point, columns = 1, rows = 1) {
    const { positions, indexes } = this.parts.at(-1);
    const first = positions.length / 3;
    for (let row = 0; row <= rows; row++) {
      for (let column = 0; column <= columns; column++) {
        positions.push(...point(column / columns, row / rows));
        const at = first + row * (columns + 1) + column;
        if (row < rows && column < columns) indexes.push(at, at + 1, at + columns + 2, at, at + columns + 2, at + columns + 1);
      }
    }
    this.triangles += 2 * columns * rows;
    return this;
  }

  /** A parallelogram that faces along `a` × `b`. */
  sheet(corner, a, b) {
    return this.surface((u, v) => corner.map((start, k) => start + u * a[k] + v * b[k]));
  }

  /** Takes the range along each axis. */
  box(...ranges) {
    const low = ranges.map(([start]) => start);
    const sides = ranges.map(([start, end], axis) => low.map((_, k) => (k === axis ? end - start : 0)));
    sides.forEach((side, axis) => {
      const [a, b] = [sides[(axis + 1) % 3], sides[(axis + 2) % 3]];
      this.sheet(low, b, a).sheet(low.map((start, k) => start + side[k]), a, b);
    });
    return this;
  }

  /** A lobed vase, 0.6 m wide and 1.1 m tall, of about this many triangles. */
  vase([x, y, z], triangles) {
    const cuts = Math.round(Math.sqrt(triangles / 2));
    const point = (u, v) => {
      const radius = 0.27 * Math.sin(Math.PI * (0.15 + 0.8 * v)) * (1 + 0.1 * Math.cos(14 * Math.PI * u));
      return [x + radius * Math.sin(2 * Math.PI * u), y + 1.1 * v, z + radius * Math.cos(2 * Math.PI * u)];
    };
    return this.surface(point, cuts, cuts);
  }

  obj() {
    let first = 1;
    const texts = this.parts.map(({ name, positions, indexes }) => {
      const lines = [`o ${name}`];
      for (let i = 0; i < positions.length; i += 3) lines.push(`v ${positions.slice(i, i + 3).map((v) => v.toFixed(6)).join(' ')}`);
      for (let i = 0; i < indexes.length; i += 3) lines.push(`f ${indexes.slice(i, i + 3).map((v) => v + first).join(' ')}`);
      first += positions.length / 3;
      return Buffer.from(`${lines.join('\n')}\n`);
    });
    return Buffer.concat(texts);
  }

  glb() {
    const gltf = { asset: { version: '2.0' }, scenes: [{ nodes: [] }], nodes: [], meshes: [], accessors: [], bufferViews: [] };
    const blocks = [];
    let byteOffset = 0;
    const accessor = (values, fields) => {
      const bufferView = gltf.bufferViews.push({ buffer: 0, byteOffset, byteLength: values.byteLength }) - 1;
      blocks.push(Buffer.from(values.buffer));
      byteOffset += values.byteLength;
      return gltf.accessors.push({ bufferView, ...fields }) - 1;
    };
    for (const { name, positions, indexes } of this.parts) {
      const POSITION = accessor(new Float32Array(positions), { componentType: 5126, type: 'VEC3', count: positions.length / 3 });
      const indices = accessor(new Uint32Array(indexes), { componentType: 5125, type: 'SCALAR', count: indexes.length });
      const mesh = gltf.meshes.push({ primitives: [{ attributes: { POSITION }, indices }] }) - 1;
      gltf.scenes[0].nodes.push(gltf.nodes.push({ name, mesh }) - 1);
    }
    const text = JSON.stringify({ ...gltf, buffers: [{ byteLength: byteOffset }] });
    const json = Buffer.from(text + ' '.repeat(-text.length & 3));
    const words = (...values) => Buffer.from(new Uint32Array(values).buffer);
    const header = [Buffer.from('glTF'), words(2, 28 + json.length + byteOffset, json.length), Buffer.from('JSON')];
    return Buffer.concat([...header, json, words(byteOffset), Buffer.from('BIN\0'), ...blocks]);
  }
}
