import { Component, type ReactNode } from "react";

/** What throws inside costs its own place and not the page. */
export class Contained extends Component<{ fallback: ReactNode; onError?: (error: unknown) => void; children: ReactNode }, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError() {
    return { failed: true };
  }

  override componentDidCatch(error: unknown) {
    this.props.onError?.(error);
  }

  override render() {
    return this.state.failed ? this.props.fallback : this.props.children;
  }
}
