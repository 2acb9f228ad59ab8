#pragma once

#include "model/recording.h"
#include "store/database.h"

#include <stop_token>

namespace neartie {

/// SQLite's application_id: "NTIE".
inline constexpr std::int64_t ApplicationId = 0x4E544945;
/// SQLite's user_version. A change to the schema, the packing or the stored study raises it, and needs a migration.
inline constexpr std::int64_t FormatVersion = 6;

inline constexpr std::size_t LargestBody = 1024 * MiB;

/// Makes the tables of an empty recording.
void createSchema(Database& database);
/// Brings the tables of an older format up to date, so that a run can go on with them. Reading needs no such step.
void migrate(Database& database, const Recording& recording);
/// Stores what the round is for, if it is part of an investigation.
void putAim(Database& database, RoundId round, const Aim& aim);

/// Throws Error unless this version of Neartie can read the database.
void checkFormat(Database& database, const Path& name);
/// Throws Error if the rows contradict each other, and Cancelled on a stop.
Recording readRecording(Database& database, const std::stop_token& stop = {});

std::string capabilitiesToText(const Capabilities& capabilities);
std::string factsToText(const Facts& facts);

} // namespace neartie
