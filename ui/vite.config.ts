import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  // The bundle is read from disk, so one large file is the quickest to load.
  build: { chunkSizeWarningLimit: 4096, reportCompressedSize: false },
});
