import { deflateSync } from "node:zlib";

/** The compressed content of a page that shows these lines. */
export const textPage = (...lines) =>
  deflateSync(`BT /F 12 Tf 14 TL 50 700 Td ${lines.map((line) => `(${line}) Tj T*`).join(" ")} ET`);

/** A PDF with a page for each of `contents`, which `filter` decodes. */
export function pdfOf(contents, filter = "/FlateDecode") {
  const font = "<< /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>";
  const pageIds = contents.map((_, at) => 3 + 2 * at);
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Count ${contents.length} /Kids [${pageIds.map((id) => `${id} 0 R`).join(" ")}] >>`,
    ...contents.flatMap((content, at) => [
      `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources ${font} /Contents ${pageIds[at] + 1} 0 R >>`,
      `<< /Length ${content.length} /Filter ${filter} >>\nstream\n${content.toString("latin1")}\nendstream`,
    ]),
  ];

  let body = "%PDF-1.4\n%\xff\xff\xff\xff\n";
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [at, object] of objects.entries()) {
    table += `${String(body.length).padStart(10, "0")} 00000 n \n`;
    body += `${at + 1} 0 obj\n${object}\nendobj\n`;
  }
  const trailer = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R >>\nstartxref\n${body.length}\n%%EOF\n`;
  return Buffer.from(body + table + trailer, "latin1");
}
