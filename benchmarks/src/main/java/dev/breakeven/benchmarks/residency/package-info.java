/** Decode passes under the learned plan and under LRU. */
@NullMarked
package dev.breakeven.benchmarks.residency;

import org.jspecify.annotations.NullMarked;
