import type { JSX } from "preact";
import { count, isScripted } from "../data/format.ts";
import { caveatsOf, formatCost, formatTokens } from "../data/spend.ts";
import { Empty, ScriptedBadge } from "../parts/common.tsx";
import type { ViewProps } from "./view.ts";

const maxSteps = 25;

export function Usage({ record, onSelect }: ViewProps): JSX.Element {
  const models = [...record.models];
  if (models.length === 0) return <Empty icon="model" title="No model has been called" />;
  const steps = record.root.children
    .filter(({ spend }) => spend.totalTokens > 0)
    .sort((a, b) => b.spend.totalTokens - a.spend.totalTokens);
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
                {model} {isScripted(model) && <ScriptedBadge />}
              </td>
              <td>{count(spend.calls)}</td>
              <td>{formatTokens(spend, spend.inputTokens)}</td>
              <td>{count(spend.cachedInputTokens)}</td>
              <td>{formatTokens(spend, spend.outputTokens)}</td>
              <td>{formatCost(spend)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {caveatsOf(record.root.spend).map((caveat) => (
        <p key={caveat} class="quiet">
          {caveat}
        </p>
      ))}
      <h2>{steps.length > maxSteps ? `The ${maxSteps} steps with the most tokens` : "By step"}</h2>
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
          {steps.slice(0, maxSteps).map((step) => (
            <tr key={step.id}>
              <td>
                <button type="button" class="link" onClick={() => onSelect(step)}>
                  {step.label}
                </button>
              </td>
              <td class="share">
                <i style={{ width: `${(100 * step.spend.totalTokens) / record.root.spend.totalTokens}%` }} />
              </td>
              <td>{formatTokens(step.spend)}</td>
              <td>{formatCost(step.spend)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
