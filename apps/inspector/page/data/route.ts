import { useEffect, useState } from "preact/hooks";
import { refresh } from "./hooks.ts";
import { parseRoute, type Route } from "./links.ts";
import { adoptToken } from "./session.ts";

/** Goes to a link without adding to the history. */
export function replaceRoute(link: string): void {
  location.replace(link);
  // The browser's own event comes later, and a key pressed before then would act on the old selection.
  dispatchEvent(new Event("hashchange"));
}

export function useRoute(): Route {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const onHashChange = (): void => {
      if (adoptToken()) refresh();
      setHash(location.hash);
    };
    addEventListener("hashchange", onHashChange);
    return () => removeEventListener("hashchange", onHashChange);
  }, []);
  return parseRoute(hash);
}
