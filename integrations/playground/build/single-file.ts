// Makes the build one HTML file, with a content security policy that forbids the network and every script but its own.

import { createHash } from "node:crypto";

import type { Plugin } from "vite";

export function singleFile(fileName: string): Plugin {
  return {
    name: "single-file",
    apply: "build",
    enforce: "post",
    generateBundle(_, bundle) {
      const take = (suffix: string): string => {
        const file = Object.values(bundle).find(
          ({ fileName }) => /(^|\/)index\b/.test(fileName) && fileName.endsWith(suffix),
        );
        if (!file) throw new Error(`The build has no ${suffix} file.`);
        delete bundle[file.fileName];
        return file.type === "chunk" ? file.code : file.source.toString();
      };
      // Either of these would end or derail the script element.
      const script = take(".js").replace(/<(?=\/script|!--)/gi, "\\x3C");
      const style = take(".css");
      const hash = createHash("sha256").update(script).digest("base64");
      const policy = [
        "default-src 'none'",
        `script-src 'sha256-${hash}' 'wasm-unsafe-eval'`,
        "worker-src blob:",
        "style-src 'unsafe-inline'",
        "img-src data:",
        "base-uri 'none'",
        "form-action 'none'",
      ].join("; ");
      const source = take(".html")
        .replace(
          /<script type="module".*?<\/script>/,
          `<meta http-equiv="Content-Security-Policy" content="${policy}">`,
        )
        .replace(/<link rel="stylesheet".*?>/, () => `<style>${style}</style>`)
        .replace("</body>", () => `<script type="module">${script}</script></body>`);
      this.emitFile({ type: "asset", fileName, source });
    },
  };
}
