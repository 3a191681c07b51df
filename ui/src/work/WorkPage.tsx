import { Group, Text } from "@mantine/core";
import { useRead } from "../api/hooks";
import { itemName } from "../base/words";
import { ClaimFilterPill } from "../desk/claimFilter";
import { type Held, useDesk } from "../desk/desk";
import { MyWork } from "./MyWork";
import { OpenItem } from "./OpenItem";
import "./work.css";

export function WorkPage({ shown }: { shown: boolean }) {
  const { held } = useDesk();
  if (!held) return shown && <MyWork />;
  return (
    <>
      <WhatFollows held={held} />
      <OpenItem key={held.lease} held={held} />
    </>
  );
}

/** What decides which item opens after this one. */
function WhatFollows({ held }: { held: Held }) {
  const others = useRead("held_list", {}).data?.held.filter(
    ({ item }) => item.status === "in_progress" && item.id !== held.item.id,
  );
  return (
    <Group px={18} gap="xs" className="what-follows">
      {others && others.length > 0 && (
        <Text className="user-text">
          You also hold <b>{others.map(({ item }) => itemName(item)).join(", ")}</b>, which will open after
          this.
        </Text>
      )}
      <ClaimFilterPill queue={held.queue} lead="Next, only where" />
    </Group>
  );
}
