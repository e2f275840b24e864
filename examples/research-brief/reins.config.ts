import { scriptedModel } from "@reins/testkit";

// Fixed replies, by the first word of the prompt, so that the example needs no key and no network.
const replies: Record<string, string> = {
  Research: [
    "- The Moon pulls harder on the near side of the Earth than on the far side, which raises two bulges.",
    "- Most coasts see two high tides in 24 hours and 50 minutes.",
    "- The Sun's effect is a little under half the Moon's.",
  ].join("\n"),
  List: ["- That spring tides belong to the season.", "- That the Moon raises only one bulge."].join("\n"),
  Draft: [
    "Tides",
    "",
    "The Moon's uneven pull raises two bulges in the oceans, not one, so most coasts see two high tides",
    "in a little over a day. When the Sun lines up with the Moon, the range is at its greatest. These",
    "spring tides come twice a month, in every season.",
  ].join("\n"),
};

export default {
  models: {
    default: scriptedModel(({ prompt }) => ({ text: replies[prompt.split(" ")[0] ?? ""], delayMs: 400 }), "tides"),
  },
  store: "memory:",
};
