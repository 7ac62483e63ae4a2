// `build/embed.ts` writes this module.
declare module "virtual:embedded" {
  /** The engine's WebAssembly, compressed with gzip and written in base64. */
  export const packedEngine: string;
  export const samples: { name: string; text: string; rules: string[] }[];
}
