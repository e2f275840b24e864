// The thread that takes the text out of a PDF. See files/pdf.ts.
import { parentPort, workerData } from "node:worker_threads";
import { extractText, getDocumentProxy } from "unpdf";

try {
  const document = await getDocumentProxy(workerData as Uint8Array, { verbosity: 0 });
  const { text: pages } = await extractText(document);
  parentPort?.postMessage(pages);
} catch (error) {
  // The parser's own errors are not real ones, and would lose their message on the way to the host.
  throw new Error((error as Error).message);
}
