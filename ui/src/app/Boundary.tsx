import { Button } from "@mantine/core";
import { IconAlertTriangle } from "@tabler/icons-react";
import { Component, type ReactNode } from "react";
import { asFailure } from "../api/backend";
import { Empty } from "../components/Page";

/** Shows a fault in the UI as a message, never as a blank window. */
export class Boundary extends Component<{ children: ReactNode }, { message: string | null }> {
  state = { message: null };

  static getDerivedStateFromError(thrown: unknown) {
    return { message: asFailure(thrown).message };
  }

  render() {
    if (this.state.message === null) return this.props.children;
    return (
      <Empty
        icon={IconAlertTriangle}
        title="This screen could not be shown"
        about={`Your data is not affected. ${this.state.message}`}
      >
        <Button onClick={() => this.setState({ message: null })}>Try again</Button>
      </Empty>
    );
  }
}
