import { type CSSVariablesResolver, createTheme } from "@mantine/core";

const instant = { transitionProps: { duration: 0 } };

export const theme = createTheme({
  primaryColor: "indigo",
  primaryShade: { light: 8, dark: 7 },
  fontFamily: '"Inter Variable", system-ui, sans-serif',
  fontFamilyMonospace: 'ui-monospace, Consolas, Menlo, "DejaVu Sans Mono", monospace',
  fontSizes: { xs: "12px", sm: "13px", md: "13px", lg: "15px", xl: "18px" },
  defaultRadius: 6,
  cursorType: "pointer",
  respectReducedMotion: true,
  colors: {
    dark: [
      "#dfe2e8",
      "#b9bec9",
      "#9aa1ae",
      "#6c7382",
      "#4a5160",
      "#2f343e",
      "#232730",
      "#1b1e25",
      "#15171d",
      "#101217",
    ],
  },
  headings: {
    fontWeight: "600",
    sizes: { h1: { fontSize: "21px" }, h2: { fontSize: "16px" }, h3: { fontSize: "13px" } },
  },
  components: {
    ActionIcon: { defaultProps: { variant: "subtle", color: "gray", size: 26 } },
    Badge: {
      defaultProps: { variant: "light", radius: "sm", size: "md" },
      styles: {
        root: {
          textTransform: "none",
          fontWeight: 600,
          letterSpacing: 0,
          paddingInline: 6,
          overflow: "visible",
          flex: "none",
        },
        label: { overflow: "visible" },
      },
    },
    Button: { styles: { root: { fontWeight: 500 } } },
    Checkbox: { defaultProps: { radius: 4 } },
    Menu: { defaultProps: instant },
    Modal: {
      defaultProps: { ...instant, overlayProps: { backgroundOpacity: 0.4 } },
      styles: { title: { fontWeight: 600, fontSize: 16, overflowWrap: "anywhere" } },
    },
    Popover: { defaultProps: instant },
    Switch: { defaultProps: { withThumbIndicator: false } },
    Tooltip: { defaultProps: { ...instant, multiline: true, maw: 380, withArrow: true, zIndex: 1000 } },
  },
});

/** Mantine's own greys and reds for small text fall short of WCAG AA on white. */
export const variables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    "--mantine-color-dimmed": "#5f6774",
    "--mantine-color-error": "#c92a2a",
    "--mantine-color-red-text": "#c92a2a",
    "--mantine-color-text": "#1b1e25",
    "--mantine-color-placeholder": "#757d8a",
  },
  dark: { "--mantine-color-error": "#ff8787", "--mantine-color-placeholder": "#8a91a0" },
});
