import { Anchor, Group, Text } from "@mantine/core";
import { IconChevronRight } from "@tabler/icons-react";
import { Fragment } from "react";
import type { CaseHistory, CaseStage } from "../api/generated";
import { counted } from "../base/words";
import { standingOf } from "../components/Standing";

/** More than these fit no line. The timeline has them. */
const EACH_SIDE = 3;

interface Props {
  history: CaseHistory;
  shown: number;
  onShow: (id: number) => void;
}

/** The case's path to the item that is shown, and on from it until it ends or branches. */
export function Stages({ history: { stages }, shown, onShow }: Props) {
  const own = stages.find(({ tries }) => tries.includes(shown));
  if (!own || stages.length < 2) return null;
  const next = (stage: CaseStage) => stages.filter(({ parent_id }) => parent_id === stage.id);
  const back = (stage: CaseStage): CaseStage[] =>
    stages.filter(({ id }) => id === stage.parent_id).flatMap((parent) => [...back(parent), parent]);
  const on = (stage: CaseStage): CaseStage[] =>
    next(stage).length === 1 ? next(stage).flatMap((child) => [child, ...on(child)]) : [];
  const [before, after] = [back(own), on(own)];
  const path = [...before.slice(-EACH_SIDE), own, ...after.slice(-EACH_SIDE)];
  const branches = next(after.at(-1) ?? own).length;
  const skipsBefore = (stage: CaseStage, place: number) =>
    place === 0 ? before.length > EACH_SIDE : stage.parent_id !== path[place - 1]?.id;
  return (
    <Group component="nav" aria-label="The way of this case" gap={6} className="panel" py={8}>
      {path.map((stage, place) => (
        <Fragment key={stage.id}>
          {place > 0 && <IconChevronRight size={14} data-tone="quiet" />}
          {skipsBefore(stage, place) && "…"}
          <span>
            {stage === own || stage.removed ? (
              <Text span fw={stage === own ? 600 : undefined}>
                {stage.queue}
              </Text>
            ) : (
              <Anchor component="button" onClick={() => onShow(stage.id)}>
                {stage.queue}
              </Anchor>
            )}{" "}
            <span data-tone="quiet">{standingOf(stage).label}</span>
          </span>
        </Fragment>
      ))}
      {branches > 1 && (
        <>
          <IconChevronRight size={14} data-tone="quiet" />
          <span>{counted(branches, "item")} in the timeline</span>
        </>
      )}
    </Group>
  );
}
