/* Encrypts and decrypts with the library that the test names in place of "library". */
#include "library.h"

__attribute__((used)) uint8_t library_ciphertext[LIBRARY_CIPHERTEXTBYTES];
__attribute__((used)) uint8_t library_message[LIBRARY_MESSAGEBYTES];

void library_run(void) {
  uint8_t pk[LIBRARY_PUBLICKEYBYTES];
  uint8_t sk[LIBRARY_SECRETKEYBYTES];
  uint8_t counting[64];
  for (uint8_t i = 0; i < 64; i++)
    counting[i] = i;
  library_keypair(pk, sk, counting);
  library_encrypt(library_ciphertext, counting, pk, counting + 32);
  library_decrypt(library_message, library_ciphertext, sk);
}
