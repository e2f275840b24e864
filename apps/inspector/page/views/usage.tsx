import type { JSX } from "preact";
import { count, dollars, isScripted } from "../data/format.ts";
import { Empty, Scripted } from "../parts/small.tsx";
import type { ViewProps } from "./view.ts";

const mostSteps = 25;

export function Usage({ record, onSelect }: ViewProps): JSX.Element {
  // A harness starts under an alias, and answers under the model's full name.
  const models = [...record.models].filter(([, { calls }]) => calls > 0);
  if (models.length === 0) return <Empty icon="model" title="No model has been called" />;
  const steps = record.root.children.filter(({ tokens }) => tokens > 0).sort((a, b) => b.tokens - a.tokens);
  return (
    <div class="usage">
      <h2>By model</h2>
      <table>
        <thead>
          <tr>
            {["Model", "Calls", "Input", "Of it cached", "Output", "Cost"].map((title) => (
              <th key={title}>{title}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {models.map(([model, spend]) => (
            <tr key={model}>
              <td>
                {model} {isScripted(model) && <Scripted />}
              </td>
              <td>{count(spend.calls)}</td>
              <td>{count(spend.inputTokens)}</td>
              <td>{count(spend.cachedInputTokens)}</td>
              <td>{count(spend.outputTokens)}</td>
              <td>{dollars(spend.costUsd)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {models.some(([, spend]) => spend.calls > 0 && spend.costUsd === undefined) && (
        <p class="quiet">A model with no price in the host's configuration adds nothing to the cost.</p>
      )}
      <h2>{steps.length > mostSteps ? `The ${mostSteps} steps with the most tokens` : "By step"}</h2>
      <table>
        <thead>
          <tr>
            {["Step", "Share", "Tokens", "Cost"].map((title) => (
              <th key={title} class={title.toLowerCase()}>
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {steps.slice(0, mostSteps).map((step) => (
            <tr key={step.id}>
              <td>
                <button type="button" class="link" onClick={() => onSelect(step)}>
                  {step.label}
                </button>
              </td>
              <td class="share">
                <i style={{ width: `${(100 * step.tokens) / record.root.tokens}%` }} />
              </td>
              <td>{count(step.tokens)}</td>
              <td>{dollars(step.costUsd || undefined)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
