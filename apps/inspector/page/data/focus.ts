/**
 * When the focused control is removed or disabled, its nearest focusable ancestor takes the focus.
 * Left alone, the browser would send a keyboard user back to the top of the page.
 */
export function keepFocus(): void {
  let focusPath: HTMLElement[] = [];
  addEventListener("focusin", (event) => {
    focusPath = event.composedPath().filter((node) => node instanceof HTMLElement);
  });
  const observer = new MutationObserver(() => {
    const [focused, ...ancestors] = focusPath;
    if (!focused || (focused.isConnected && !focused.matches(":disabled"))) return;
    // An element without a box takes no focus, and on a phone the panes are `display: contents`.
    const target = ancestors.find((element) => element.hasAttribute("tabindex") && element.checkVisibility());
    target?.focus({ preventScroll: true });
  });
  observer.observe(document.body, { subtree: true, childList: true, attributeFilter: ["disabled"] });
}
