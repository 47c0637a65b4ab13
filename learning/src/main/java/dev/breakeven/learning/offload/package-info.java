/** From timings to cost curves, bands and exploration rates. No I/O and no clock: one thread at a time calls in, and passes the time. */
@NullMarked
package dev.breakeven.learning.offload;

import org.jspecify.annotations.NullMarked;
