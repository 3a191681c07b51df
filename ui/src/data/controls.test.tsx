import { screen } from "@testing-library/react";
import { expect, test } from "vitest";
import type { Controls } from "../api/generated";
import { show } from "../app/testing";
import { CaseNotices } from "./controls";

test("a decision names the values that were changed after it", async () => {
  const at = (hour: number) => `2026-01-05T${hour}:00:00Z`;
  const changes = ["IBAN", "Amount"].map((field, place) => ({ field, at: at(10 + 2 * place) }));
  const sent = { decision: "Approve", reason: null, actor: "Bo", at: at(11) };
  await show(<CaseNotices controls={{ sent, changes } as Controls} />);
  expect(screen.getByRole("alert").textContent).toMatch(
    /^Bo decided Approve .*, before Amount was changed\.$/,
  );
});
