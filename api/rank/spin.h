/* Loops on bare memory. */
#pragma once

/** From now on, the calling thread's counted code calls rs_client_spin() in each turn of such a loop. */
void rs_catch_spins(void);
