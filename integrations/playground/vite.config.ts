import { defineConfig } from "vite";

import { embed } from "./build/embed.ts";
import { singleFile } from "./build/single-file.ts";

export default defineConfig({
  plugins: [embed(), singleFile("playground.html")],
  build: { modulePreload: false, chunkSizeWarningLimit: 5000, reportCompressedSize: false },
});
