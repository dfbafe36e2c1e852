// Joins Ringscope's serial line to TTL, both ways:
//   the byte 0x01 from Ringscope (--send)   gives a pulse on OUTPUT_PIN;
//   a rising edge on INPUT_PIN              sends the byte 0x02 to Ringscope (--markers-from).
// It is written for an Arduino Uno, and has not been tested on hardware. Check its pulses with an oscilloscope
// before you connect a stimulator.

const uint8_t OUTPUT_PIN = 8;  // Not 13, which the boot loader flashes. Pull it down with 10 kOhm.
const uint8_t INPUT_PIN = 2;   // Must have an interrupt. Pull it down too, or it picks up noise.
const unsigned long PULSE_MICROSECONDS = 5000;
const uint8_t TRIGGER_BYTE = 0x01;
const uint8_t MARKER_BYTE = 0x02;

volatile uint8_t edgesSeen = 0;  // One byte, so that loop() reads it in one step.
uint8_t edgesSent = 0;
bool pulseIsOn = false;
unsigned long pulseBegan = 0;

void countEdge() {
  ++edgesSeen;
}

void setup() {
  digitalWrite(OUTPUT_PIN, LOW);
  pinMode(OUTPUT_PIN, OUTPUT);
  pinMode(INPUT_PIN, INPUT);
  attachInterrupt(digitalPinToInterrupt(INPUT_PIN), countEdge, RISING);
  Serial.begin(115200);
}

void loop() {
  // A trigger during a pulse makes that pulse longer.
  if (Serial.read() == TRIGGER_BYTE) {
    digitalWrite(OUTPUT_PIN, HIGH);
    pulseIsOn = true;
    pulseBegan = micros();
  }
  if (pulseIsOn && micros() - pulseBegan >= PULSE_MICROSECONDS) {
    digitalWrite(OUTPUT_PIN, LOW);
    pulseIsOn = false;
  }
  // Writing to a full buffer would wait, and hold the pulse high.
  if (edgesSent != edgesSeen && Serial.availableForWrite() > 0) {
    Serial.write(MARKER_BYTE);
    ++edgesSent;
  }
}
