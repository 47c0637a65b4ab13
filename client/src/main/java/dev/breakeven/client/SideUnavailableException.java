package dev.breakeven.client;

import dev.breakeven.schemas.offload.Reason;

/**
 * Thrown by a {@link Task} that could not start and has changed nothing, as when the device is out of memory. The call
 * then runs on the other side, with this reason, and no failure is counted.
 */
public final class SideUnavailableException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final Reason reason;

    public SideUnavailableException(Reason reason, String message) {
        super(message);
        this.reason = reason;
    }

    public Reason reason() {
        return reason;
    }
}
