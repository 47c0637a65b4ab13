/** Merges autotuning results by scope and publishes the leaderboards. Each stage runs on its task's stream thread. */
@NullMarked
package dev.breakeven.processor.autotune;

import org.jspecify.annotations.NullMarked;
