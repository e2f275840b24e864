import { render } from "preact";
import { App } from "./app.tsx";
import { adoptToken } from "./data/api.ts";

adoptToken();
render(<App />, document.body);
