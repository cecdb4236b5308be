/* Agrees on a secret with the library that the test names in place of "library". */
#include "library.h"

__attribute__((used)) uint8_t library_sent[32];
__attribute__((used)) uint8_t library_received[32];

void library_run(void) {
  uint8_t pk[LIBRARY_PUBLICKEYBYTES];
  uint8_t sk[LIBRARY_SECRETKEYBYTES];
  uint8_t ct[LIBRARY_CIPHERTEXTBYTES];
  uint8_t counting[64];
  for (uint8_t i = 0; i < 64; i++)
    counting[i] = i;
  library_keypair(pk, sk, counting);
  library_encaps(ct, library_sent, pk, counting + 32);
  library_decaps(library_received, ct, sk);
}
