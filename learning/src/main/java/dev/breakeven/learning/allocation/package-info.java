/** Allocation totals, and the choice of a pool's strategy from its shadow trials. No I/O and no clock. */
@NullMarked
package dev.breakeven.learning.allocation;

import org.jspecify.annotations.NullMarked;
