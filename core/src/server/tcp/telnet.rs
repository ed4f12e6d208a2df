//! Takes telnet's commands out of a byte stream (RFC 854), refusing every option.

const IAC: u8 = 255;
const DONT: u8 = 254;
const DO: u8 = 253;
const WONT: u8 = 252;
const WILL: u8 = 251;
const SUBNEGOTIATION: u8 = 250;
const ERASE_LINE: u8 = 248;
const ERASE_CHARACTER: u8 = 247;
const INTERRUPT: u8 = 244;
const SUBNEGOTIATION_END: u8 = 240;
const END_OF_FILE: u8 = 236;

/// A subnegotiation that runs longer is taken to have lost its end.
const MAX_SUBNEGOTIATION_BYTES: u16 = 512;

/// What a byte of the stream turned out to be.
#[derive(Debug, PartialEq, Eq)]
pub enum Telnet {
    Data(u8),
    /// A byte of data after a 255 that began no command. That 255 was bad text, not telnet.
    Stray(u8),
    /// Part of a command, or one that needs nothing done.
    Ignored,
    Reply([u8; 3]),
    Interrupt,
    EndOfFile,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum TelnetState {
    #[default]
    Data,
    Command,
    Option(u8),
    Subnegotiation {
        length: u16,
        after_iac: bool,
    },
}

#[derive(Default)]
pub struct TelnetFilter {
    state: TelnetState,
    is_in_use: bool,
}

impl TelnetFilter {
    /// Whether the client has sent a telnet command.
    pub fn is_in_use(&self) -> bool {
        self.is_in_use
    }

    /// Whether it is in no command.
    pub fn is_idle(&self) -> bool {
        self.state == TelnetState::Data
    }

    /// Ends the stream, and tells whether it stopped on a 255 that began no command.
    pub fn finish(&mut self) -> bool {
        std::mem::take(&mut self.state) == TelnetState::Command
    }

    pub fn feed(&mut self, byte: u8) -> Telnet {
        let (state, meaning) = match (self.state, byte) {
            (TelnetState::Data, IAC) => (TelnetState::Command, Telnet::Ignored),
            (TelnetState::Data, _) | (TelnetState::Command, IAC) => {
                (TelnetState::Data, Telnet::Data(byte))
            }
            (TelnetState::Command, ..END_OF_FILE) => (TelnetState::Data, Telnet::Stray(byte)),
            (TelnetState::Command, _) => {
                self.is_in_use = true;
                command(byte)
            }
            // A refusal is also the answer that a timing mark waits for.
            (TelnetState::Option(DO), _) => (TelnetState::Data, Telnet::Reply([IAC, WONT, byte])),
            (TelnetState::Option(WILL), _) => (TelnetState::Data, Telnet::Reply([IAC, DONT, byte])),
            (TelnetState::Option(_), _)
            | (TelnetState::Subnegotiation { after_iac: true, .. }, SUBNEGOTIATION_END) => {
                (TelnetState::Data, Telnet::Ignored)
            }
            (TelnetState::Subnegotiation { length: MAX_SUBNEGOTIATION_BYTES, .. }, _) => {
                (TelnetState::Data, Telnet::Stray(byte))
            }
            (TelnetState::Subnegotiation { length, after_iac }, _) => {
                let after_iac = byte == IAC && !after_iac;
                (TelnetState::Subnegotiation { length: length + 1, after_iac }, Telnet::Ignored)
            }
        };
        self.state = state;
        meaning
    }
}

fn command(byte: u8) -> (TelnetState, Telnet) {
    match byte {
        WILL..=DONT => (TelnetState::Option(byte), Telnet::Ignored),
        SUBNEGOTIATION => {
            (TelnetState::Subnegotiation { length: 0, after_iac: false }, Telnet::Ignored)
        }
        INTERRUPT => (TelnetState::Data, Telnet::Interrupt),
        END_OF_FILE => (TelnetState::Data, Telnet::EndOfFile),
        ERASE_CHARACTER => (TelnetState::Data, Telnet::Data(super::editor::BACKSPACE)),
        ERASE_LINE => (TelnetState::Data, Telnet::Data(super::editor::KILL_LINE)),
        _ => (TelnetState::Data, Telnet::Ignored),
    }
}
