/** Reads the files that XLA, Triton, PyTorch and RunMat write, and writes the files that they load. It runs on the caller's thread and shares no state. */
@NullMarked
package dev.breakeven.formats.autotune;

import org.jspecify.annotations.NullMarked;
