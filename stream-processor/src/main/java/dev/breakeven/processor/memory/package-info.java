/** The stages that learn residency plans from passes, and pools' strategies from allocations. */
@NullMarked
package dev.breakeven.processor.memory;

import org.jspecify.annotations.NullMarked;
