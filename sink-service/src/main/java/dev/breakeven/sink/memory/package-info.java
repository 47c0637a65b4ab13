/** Serves what the fleet's passes and memory pools come to. */
@NullMarked
package dev.breakeven.sink.memory;

import org.jspecify.annotations.NullMarked;
