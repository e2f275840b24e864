import { render } from "preact";
import { App } from "./app.tsx";
import { keepFocus } from "./data/focus.ts";
import { adoptToken } from "./data/session.ts";

adoptToken();
keepFocus();
render(<App />, document.body);
