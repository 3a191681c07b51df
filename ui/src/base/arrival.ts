import { useEffect, useState } from "react";
import { queryClient } from "../api/hooks";

/** A slow read does not keep the rest from being seen. */
const LONGEST_WAIT_MS = 800;
const LOOK_EVERY_MS = 15;

const isReading = () => queryClient.isFetching({ predicate: ({ state }) => state.status === "pending" }) > 0;

/**
 * True until the first replies of a new page or dialog have all come. The styles hide what is `aria-busy`,
 * so that it appears whole, and no late notice pushes a button away.
 */
export function useArriving(): boolean {
  const [arriving, setArriving] = useState(true);
  useEffect(() => {
    if (!arriving) return;
    const started = performance.now();
    let wasReading = true;
    const timer = setInterval(() => {
      // It looks twice, since drawing one reply may start the next read.
      const reading = isReading();
      if (!(reading || wasReading) || performance.now() - started > LONGEST_WAIT_MS) setArriving(false);
      wasReading = reading;
    }, LOOK_EVERY_MS);
    return () => clearInterval(timer);
  }, [arriving]);
  return arriving;
}
