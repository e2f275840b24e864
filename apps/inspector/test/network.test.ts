import { once } from "node:events";
import { createServer } from "node:http";
import { describe, onTestFinished, test } from "vitest";
import { hasChromium, manifestOf, scripted, useBrowser } from "./browser.ts";

describe.runIf(hasChromium)("a call's hosts", () => {
  const { served } = useBrowser();

  test("are shown, the refused one with how to allow it", async () => {
    const location = "http://127.0.0.2:1/";
    const server = createServer((_request, response) => response.writeHead(302, { location }).end());
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    const allowed = `127.0.0.1:${server.address().port}`;
    const { host, open } = await served({ ...scripted(() => ""), network: { allow: [allowed] } });
    const step = { id: "fetch", type: "tool", tool: "web_fetch", input: { url: `http://${allowed}` } };
    await (await host.run(manifestOf("hosts", step))).result();

    const { page, details } = await open();
    await page
      .getByRole("button", { name: /^fetch/ })
      .first()
      .click();

    await details.getByText(`Allowed ${allowed}, by network.allow[0].`).waitFor();
    await details.getByText(/^Refused: .* add "127\.0\.0\.2:1" to network\.allow/).waitFor();
  });
});
