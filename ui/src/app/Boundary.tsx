import { Button } from "@mantine/core";
import { IconAlertTriangle } from "@tabler/icons-react";
import { Component, type ReactNode } from "react";
import { asFailure } from "../api/backend";
import { Empty } from "../components/feedback";

interface Props {
  children: ReactNode;
  /** It tries again when this changes. */
  resetBy?: string;
}

/** Shows a fault in the UI as a message, never as a blank window. */
export class Boundary extends Component<Props, { message: string | null }> {
  state = { message: null };

  static getDerivedStateFromError(thrown: unknown) {
    return { message: asFailure(thrown).message };
  }

  componentDidUpdate(before: Props) {
    if (before.resetBy !== this.props.resetBy) this.setState({ message: null });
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
