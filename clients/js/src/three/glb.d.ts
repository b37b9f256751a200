// The build puts a file's bytes in place of its import.
declare module '*.glb' {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}
