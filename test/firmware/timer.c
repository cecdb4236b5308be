/* Interrupts every 89 cycles from before main, with a handler that writes to the stack. */
#include <avr/interrupt.h>

ISR(TIMER0_COMPA_vect) {
  volatile uint8_t scribble[4] = {0xa5, 0xa5, 0xa5, 0xa5};
  (void)scribble;
}

__attribute__((constructor)) static void start_timer(void) {
  TCCR0A = 1 << WGM01;
  TCCR0B = 1 << CS00;
  OCR0A = 88;
  TIMSK0 = 1 << OCIE0A;
  sei();
}
