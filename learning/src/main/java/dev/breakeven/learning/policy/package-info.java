/** One class and application's learner, from summaries and commands to versioned policies. No I/O and no clock: one thread at a time calls in. */
@NullMarked
package dev.breakeven.learning.policy;

import org.jspecify.annotations.NullMarked;
