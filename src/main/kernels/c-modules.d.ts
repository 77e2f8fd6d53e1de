/** scripts/webassembly.js compiles an imported C file. */
declare module '*/module.c' {
  const webAssembly: Uint8Array<ArrayBuffer>;
  export default webAssembly;
}
