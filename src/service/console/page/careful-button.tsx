import type { ComponentChildren } from 'preact';
import { useEffect, useState } from 'preact/hooks';

/** Longer than a double tap, and than a finger takes to stop. */
const WAKING_MS = 700;

interface Props {
  class?: string;
  disabled?: boolean;
  onClick: () => void;
  children: ComponentChildren;
}

/** Takes no press just after it appears: that press was meant for what was there before. */
export function CarefulButton({ disabled = false, ...props }: Props) {
  const [isAwake, setAwake] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setAwake(true), WAKING_MS);
    return () => clearTimeout(timer);
  }, []);
  return <button {...props} type="button" disabled={disabled || !isAwake} />;
}
