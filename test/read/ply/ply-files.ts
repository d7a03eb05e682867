const VERTEX = ['x', 'y', 'z', 'nx', 'ny', 'nz', 's', 't'].map((name) => `property float ${name}`);
const HEADER = [
  ...[
    'comment an L-shaped face',
    'element vertex 6',
    ...VERTEX,
    'property uchar red',
    'property uchar green',
    'property uchar blue',
  ],
  ...['element note 1', 'property list ushort double values'],
  ...['element face 1', 'property short flags', 'property list uchar int vertex_indices', 'end_header'],
];
const CORNERS = [
  [2, 1],
  [1, 1],
  [1, 2],
  [0, 2],
  [0, 0],
  [2, 0],
];
const typed = (type, values) => values.map((value) => [type, value]);

/** Rows of [DataView type, value]. */
const ROWS = [
  ...CORNERS.map(([x, y]) => [...typed('Float32', [x, y, 0, 0, 0, 2, x / 4, y / 4]), ...typed('Uint8', [255, 128, 0])]),
  [['Uint16', 2], ...typed('Float64', [0.5, 7])],
  [['Int16', -1], ['Uint8', 6], ...typed('Int32', [0, 1, 2, 3, 4, 5])],
];

/** A PLY file with one concave face of area 3, and an element that a reader has to pass over. */
export function createPly(format, lineEnd = '\n') {
  const header = Buffer.from(['ply', `format ${format} 1.0`, ...HEADER, ''].join(lineEnd));
  if (format === 'ascii') return header + ROWS.map((row) => row.map(([, value]) => value).join(' ')).join(lineEnd);
  const fields = ROWS.flat().map(([type, value]) => {
    const bytes = new Uint8Array(/\d+/.exec(type)[0] / 8);
    new DataView(bytes.buffer)[`set${type}`](0, value, format === 'binary_little_endian');
    return bytes;
  });
  return Buffer.concat([header, ...fields]);
}

/** As MeshLab writes one: a face with the texture t.png, and one with only its colour. */
export const SCAN_PLY = `ply
format ascii 1.0
comment TextureFile t.png
element vertex 4
${VERTEX.slice(0, 3).join('\n')}
element face 2
property list uchar int vertex_indices
property list uchar float texcoord
property int texnumber
property uchar red
property uchar green
property uchar blue
end_header
0 0 0
1 0 0
1 1 0
0 1 0
3 0 1 2 6 0 0 0.5 0 0.5 0.25 0 9 9 9
3 0 2 3 6 0 0 0 0 0 0 -1 0 128 255
`;
