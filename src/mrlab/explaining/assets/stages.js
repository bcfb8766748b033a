// Lists the stages of a step.

import * as captions from "./captions.js";
import { count, sum } from "./numbers.js";
import { inputNoun, lastLanes, sentExcerpts, sentRecords, taskCount, total } from "./steps.js";

/** @type {(step: StepData) => Stage[]} */
export function stagesOf(step) {
  const { mappers, reducers } = step;
  /** @type {Stage[]} */
  const stages = [
    {
      name: "split",
      title: "Splits",
      side: "mappers",
      lines: true,
      excerpts: mappers.map((lane) => [lane.input]),
      summary: count(total(mappers, "input"), inputNoun(step)),
      caption: captions.split,
    },
    {
      name: "map",
      title: "Map",
      side: "mappers",
      lines: false,
      excerpts: mappers.map((lane) => [lane.output]),
      summary: count(total(mappers, "output"), "record"),
      caption: captions.map,
    },
    {
      name: "combine",
      title: "Combine",
      side: "mappers",
      lines: false,
      excerpts: mappers.map(sentExcerpts),
      summary: count(sentRecords(mappers), "record"),
      caption: captions.combine,
    },
    {
      name: "partition",
      title: "Partition",
      side: "mappers",
      lines: false,
      excerpts: mappers.map(sentExcerpts),
      summary: `for ${count(taskCount(reducers), "reducer")}`,
      caption: captions.partition,
    },
    {
      name: "sort",
      title: "Sort & group",
      side: "reducers",
      lines: false,
      excerpts: reducers.map((lane) => [lane.input]),
      summary: count(
        sum(reducers, (lane) => lane.groups),
        "group",
      ),
      caption: captions.sort,
    },
    {
      name: "reduce",
      title: "Reduce",
      side: "reducers",
      lines: true,
      excerpts: reducers.map((lane) => [lane.output]),
      summary: count(total(reducers, "output"), step.java ? "row" : "line"),
      caption: captions.reduce,
    },
    {
      name: "output",
      title: "Part files",
      side: reducers.length ? "reducers" : "mappers",
      lines: true,
      excerpts: lastLanes(step).map((lane) => [lane.part]),
      summary: count(total(lastLanes(step), "part"), "line"),
      caption: captions.output,
    },
  ];
  if (!reducers.length) return stages.filter(({ name }) => ["split", "map", "output"].includes(name));
  return stages.filter(({ name }) => name !== "combine" || step.programs.combiner);
}
