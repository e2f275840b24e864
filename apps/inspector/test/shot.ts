import { mkdirSync } from "node:fs";
export async function shot(page, name) {
  if (!process.env.SHOTS) return;
  mkdirSync("/tmp/insp-shots", { recursive: true });
  const size = page.viewportSize();
  await page.waitForTimeout(400);
  await page.screenshot({ path: `/tmp/insp-shots/${name}-wide.png` });
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 390, height: 760 });
  await page.waitForTimeout(300);
  await page.screenshot({ path: `/tmp/insp-shots/${name}-phone.png`, fullPage: true });
  await page.setViewportSize(size);
  await page.waitForTimeout(300);
  await page.screenshot({ path: `/tmp/insp-shots/${name}-dark.png` });
  await page.emulateMedia({ colorScheme: "light" });
}
