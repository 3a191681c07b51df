import { Text } from "@mantine/core";
import { Fragment } from "react";
import type { ColumnSum } from "../api/generated";
import { decimalsAmong } from "../base/numbers";
import { counted } from "../base/words";
import { Amount } from "../components/Amount";

export function Sums({ sums }: { sums: ColumnSum[] }) {
  return [...new Set(sums.map(({ column }) => column))].map((column) => (
    <SumOf key={column} column={column} parts={sums.filter((sum) => sum.column === column)} />
  ));
}

/** `parts` has one sum for each currency. */
function SumOf({ column, parts }: { column: string; parts: ColumnSum[] }) {
  const shown = ({ sum, added, stated, currency }: ColumnSum, stored: string) => (
    <>
      <Amount stored={stored} decimals={decimalsAmong([sum, added, stated?.sum ?? ""])} />
      {currency ? ` ${currency}` : parts.length > 1 && " without a currency"}
    </>
  );
  const all = (figure: "sum" | "added") =>
    parts.map((part, place) => (
      <Fragment key={part.currency}>
        {place > 0 && (place === parts.length - 1 ? " and " : ", ")}
        {shown(part, part[figure])}
      </Fragment>
    ));
  const unread = parts.reduce((count, part) => count + part.unread, 0);
  const totalled = parts.find(({ stated }) => stated);
  const stated = totalled?.stated;
  return (
    <Text className="user-text">
      <span data-tone="quiet">Sum of {column}:</span> {all("sum")}
      <span data-tone="quiet">
        {unread > 0 && `, without ${counted(unread, "cell that is no number", "cells that are no numbers")}`}.
        {stated?.agrees && ` Line ${stated.line} says the same.`}
      </span>
      {stated && !stated.agrees && (
        <span data-tone="warn">
          {" "}
          But line {stated.line} says {shown(totalled, stated.sum)}.
        </span>
      )}
      {parts.some(({ sum, added }) => added !== sum) && (
        <span data-tone="quiet"> The rows to be added make up {all("added")}.</span>
      )}
    </Text>
  );
}
