// The panel about the whole folder: how far the review is, and training.

import { $, counted, percent, say } from "./dom.js";

const number = (count) => count.toLocaleString("en");

export function showFolder({ name, model, counts, training, failure }) {
  const { pictures, proposed, labelled, disputed, skipped, unreadable, left } = counts;
  document.title = `${name} · glyphlab review`;
  say("name", name);
  say("about", model ? `Proposals by ${model}` : "No model yet");
  Object.assign($("progress"), { max: pictures, value: pictures - left - skipped });
  const lines = [
    `${number(labelled)} of ${counted(pictures, "picture")} labelled`,
    disputed && `${number(disputed)} disputed by the model`,
    unreadable && `${number(unreadable)} cannot be opened; the download says why`,
  ];
  say("counts", lines.filter(Boolean).join("\n"));
  say("proposing", failure || (proposed < pictures ? `Looked at ${number(proposed)} so far. The order improves as this goes on.` : ""));
  $("reopen").hidden = !skipped;
  say("reopen", `Show the ${number(skipped)} skipped`);
  say("train", training?.running ? "Stop training" : "Train");
  say("training", describe(training));
  say("clock", training?.running ? `${training.seconds} s · ${training.doing.slice(0, 120)}` : "");
}

function describe(training) {
  if (!training) return "Learns from the labels so far, and proposes again.";
  if (training.running) return "Training. You can go on labelling meanwhile.";
  if (!training.outcome) return training.error;
  const { folder, held_out, before, after, interval, better } = training.outcome;
  const scores = after === null
    ? ["Too few pictures differ for a score."]
    : [
      `Right, of ${counted(held_out, "held-out picture")}:`,
      before !== null && `Before: ${percent(before)}`,
      `After: ${percent(after)} (${interval.map(percent).join(" to ")})`,
    ];
  const use = better ? "The new model proposes from here on." : "That is no better, so the proposals stay.";
  return [...scores, use, `Saved in ${folder}`].filter(Boolean).join("\n");
}
