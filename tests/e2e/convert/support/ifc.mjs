// Writes small IFC files of boxes. Lengths are given in metres with Z up, and written in the file's own unit.

const LENGTH_UNITS = { 1: '$,.METRE.', 0.001: '.MILLI.,.METRE.' };

export class Ifc {
  #lines = [];
  #storeys = new Map();

  /** `site` is where the site is placed, `north` the direction of true north, and `map` an IfcMapConversion's first five numbers. */
  constructor({ schema = 'IFC4', unit = 1, site = [0, 0, 0], north, map } = {}) {
    Object.assign(this, { schema, unit });
    const metre = this.add(`IFCSIUNIT(*,.LENGTHUNIT.,${LENGTH_UNITS[1]})`);
    const length = LENGTH_UNITS[unit]
      ? this.add(`IFCSIUNIT(*,.LENGTHUNIT.,${LENGTH_UNITS[unit]})`)
      : this.add(`IFCCONVERSIONBASEDUNIT(${this.add('IFCDIMENSIONALEXPONENTS(1,0,0,0,0,0,0)')},.LENGTHUNIT.,'FOOT',${this.add(`IFCMEASUREWITHUNIT(IFCLENGTHMEASURE(${unit}),${metre})`)})`);
    this.context = this.add(`IFCGEOMETRICREPRESENTATIONCONTEXT($,'Model',3,1.E-5,${this.#axes([0, 0, 0])},${north ? this.#direction(north) : '$'})`);
    if (map) this.add(`IFCMAPCONVERSION(${this.context},${this.add(`IFCPROJECTEDCRS('EPSG:2056',$,$,$,$,$,${metre})`)},${map.map(real)},${real(unit)})`);
    this.#rooted('IFCPROJECT', 'Test', `$,$,$,(${this.context}),${this.add(`IFCUNITASSIGNMENT((${length}))`)}`);
    this.site = this.add(`IFCLOCALPLACEMENT($,${this.#axes(site)})`);
  }

  add(entity) {
    return `#${this.#lines.push(`#${this.#lines.length + 1}=${entity};`)}`;
  }

  /** `boxes` are `[x0, x1, y0, y1, z0, z1]` in its own frame, which is `at` a point and `turned` by degrees. */
  element(type, name, boxes, { at = [0, 0, 0], turned = 0, storey = 'Ground', colour, rest = '$,$' } = {}) {
    const solids = boxes.map((box) => this.#solid(box));
    if (colour) for (const solid of solids) this.add(`IFCSTYLEDITEM(${solid},(${this.add(`IFCSURFACESTYLE($,.BOTH.,(${this.add(`IFCSURFACESTYLESHADING(${this.add(`IFCCOLOURRGB($,${colour.map(real)})`)},0.)`)}))`)}),$)`);
    const shape = this.add(`IFCPRODUCTDEFINITIONSHAPE($,$,(${this.add(`IFCSHAPEREPRESENTATION(${this.context},'Body','SweptSolid',(${solids}))`)}))`);
    const element = this.#rooted(type, name, `$,${this.add(`IFCLOCALPLACEMENT(${this.site},${this.#axes(at, turned)})`)},${shape},${rest}`);
    if (!this.#storeys.has(storey)) this.#storeys.set(storey, this.#rooted('IFCBUILDINGSTOREY', storey, `$,${this.site},$,$,.ELEMENT.,${real(this.#storeys.size)}`));
    this.#rooted('IFCRELCONTAINEDINSPATIALSTRUCTURE', '', `(${element}),${this.#storeys.get(storey)}`);
    return element;
  }

  door(name, operation, boxes, placing) {
    const is4 = this.schema === 'IFC4';
    const door = this.element('IFCDOOR', name, boxes, { ...placing, rest: is4 ? '$,$,$,$,$,$' : '$,$,$' });
    const type = is4 ? this.#rooted('IFCDOORTYPE', 'Type', `$,$,$,$,$,.DOOR.,.${operation}.,$,$`) : this.#rooted('IFCDOORSTYLE', 'Type', `$,$,$,$,.${operation}.,.NOTDEFINED.,.F.,.F.`);
    this.#rooted('IFCRELDEFINESBYTYPE', '', `(${door}),${type}`);
    return this;
  }

  toString() {
    const header = `FILE_DESCRIPTION((''),'2;1');\nFILE_NAME('','',(''),(''),'','','');\nFILE_SCHEMA(('${this.schema}'));`;
    return `ISO-10303-21;\nHEADER;\n${header}\nENDSEC;\nDATA;\n${this.#lines.join('\n')}\nENDSEC;\nEND-ISO-10303-21;\n`;
  }

  #rooted(type, name, rest) {
    return this.add(`${type}('${String(this.#lines.length).padStart(22, '0')}',$,'${name}',$,${rest})`);
  }

  #lengths(values) {
    return values.map((value) => real(value / this.unit));
  }

  #direction(parts) {
    return this.add(`IFCDIRECTION((${parts.map(real)}))`);
  }

  #axes(at, degrees = 0) {
    const angle = (degrees * Math.PI) / 180;
    return this.add(`IFCAXIS2PLACEMENT3D(${this.add(`IFCCARTESIANPOINT((${this.#lengths(at)}))`)},${this.#direction([0, 0, 1])},${this.#direction([Math.cos(angle), Math.sin(angle), 0])})`);
  }

  #solid([x0, x1, y0, y1, z0, z1]) {
    const middle = this.add(`IFCAXIS2PLACEMENT2D(${this.add('IFCCARTESIANPOINT((0.,0.))')},$)`);
    const profile = this.add(`IFCRECTANGLEPROFILEDEF(.AREA.,$,${middle},${this.#lengths([x1 - x0, y1 - y0])})`);
    return this.add(`IFCEXTRUDEDAREASOLID(${profile},${this.#axes([(x0 + x1) / 2, (y0 + y1) / 2, z0])},${this.#direction([0, 0, 1])},${this.#lengths([z1 - z0])})`);
  }
}

const real = (value) => value.toFixed(9);

/** Two jambs and a head, around an opening from x = 0 to `width`. */
export const frame = (width, height = 2) => [[-0.05, 0, -0.03, 0.13, 0, height], [width, width + 0.05, -0.03, 0.13, 0, height], [-0.05, width + 0.05, -0.04, 0.14, height, height + 0.05]];

/** It is clear of its neighbours, as a real one is. */
export const slab = (from, to, y = 0.06, height = 2) => [from + 0.002, to - 0.002, y, y + 0.04, 0.005, height - 0.002];
