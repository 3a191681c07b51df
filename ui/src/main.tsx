import "@fontsource-variable/inter";
import "@mantine/core/styles.css";
import "@mantine/dates/styles.css";
import "@mantine/notifications/styles.css";
import "./app/styles.css";
import "./lists/lists.css";
import "./app/desks.css";
import { MantineProvider } from "@mantine/core";
import { Notifications } from "@mantine/notifications";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { inBrowser } from "./api/backend";
import { queryClient } from "./api/hooks";
import { App } from "./app/App";
import { Boundary } from "./app/Boundary";
import { theme, variables } from "./app/theme";
import { copyAsStored } from "./components/Amount";
import { Tips } from "./components/Tips";

// The web view's own menu offers Back and Reload, which have no place in a window.
document.addEventListener("contextmenu", (event) => {
  const onText = (event.target as Element).closest("input, textarea") || getSelection()?.toString();
  if (!onText && !inBrowser()) event.preventDefault();
});

document.addEventListener("copy", copyAsStored);

createRoot(document.getElementById("root") as HTMLElement).render(
  <MantineProvider theme={theme} cssVariablesResolver={variables} defaultColorScheme="auto">
    <QueryClientProvider client={queryClient}>
      <Notifications position="bottom-center" limit={3} />
      <Tips />
      <Boundary>
        <App />
      </Boundary>
    </QueryClientProvider>
  </MantineProvider>,
);
