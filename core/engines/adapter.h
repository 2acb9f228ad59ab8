#pragma once

#include "base/json.h"
#include "http/client.h"
#include "model/prompt_json.h"
#include "model/recording.h"
#include "model/request.h"

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace neartie {

struct WireRequest {
    std::string route;
    std::string body;
};

/// How an adapter reaches its server. The runner supplies it, and it is used only between rounds.
struct Connection {
    std::function<HttpReply(const std::string& route, std::optional<std::string> body)> send;
    std::string apiPath;
    std::string model;                ///< The arm's, if it names one.
    std::string root;                 ///< The server's address.
    std::string routeOfUrl;           ///< The one that the arm's URL ends in, if any.
    std::vector<std::string> command; ///< The one that launched the server, if Neartie did.

    /// The reply's JSON, or null unless the status was 200.
    Json get(const std::string& route) const;
    Json post(const std::string& route, const Json& body) const;
    /// The reply's body, or nothing unless the status was 200.
    std::string text(const std::string& route) const;
};

/// One engine's protocol, for one start. It never sends a request that generates.
class Adapter {
public:
    explicit Adapter(Connection connection) : m_connection(std::move(connection)) {}
    virtual ~Adapter() = default;

    /// What the engine offers, less what needs a field that this server has rejected.
    Capabilities capabilities() const;
    virtual Facts facts() const = 0;
    /// Shown if the server says that it is working on nothing.
    virtual Witness idle() const { return Witness::Unknown; }

    /// Why nothing should be sent: it is not known which of the server's models the user means. Empty if it is known.
    const std::string& doubtAboutModel() const { return m_doubtAboutModel; }
    /// If the server gives vectors and not text: a request for those of this text. It generates nothing to find out.
    virtual std::optional<Prompt> requestForVectors(const std::string& /*text*/) const { return std::nullopt; }

    /// For an engine that tells in a header what others tell in the body.
    virtual void readHeaders(const HttpReply&, ServerCounts&) const {}
    /// The ids of a text by itself, and of a request's prompt as the model reads it. Empty if the engine cannot tell.
    virtual std::vector<int> tokenize(const std::string& /*text*/) { return {}; }
    virtual std::vector<int> promptTokens(const Request&) { return {}; }

    /// Called before each round. A chat template can hold the time, so a prompt that it made must not be kept longer.
    virtual void forgetPrompts() {}

    /// The engine's body, with the study's `extra` merged in and without the fields that the server rejected.
    WireRequest build(const Request& request);
    /// Leaves out from now on an optional field that this error names, and says which. Empty if there is none.
    std::string dropRejectedField(const std::string& sentBody, const std::string& error);
    /// The same for a field that only background requests have. It can be left out at any time.
    std::string dropRejectedSeed(const std::string& error);

    /// If this reply shows a gateway whose cache a request can bypass, every request does so from now on.
    void noteGateway(const HttpReply& reply);
    bool bypassesGatewayCache() const { return m_behindLiteLlm; }

protected:
    virtual Capabilities offered() const { return {}; }
    /// Fills in the body and gives its route.
    virtual std::string compose(const Request& request, Json& body) = 0;
    /// Adds what makes the server read the prompt afresh. Only for an engine that offers a cold read.
    virtual void askForColdRead(Json& /*body*/) const {}
    /// Moves fields of the study's `extra` to where the engine reads them.
    virtual Json placeExtra(Json extra, const Json& body) const;

    const Connection& connection() const { return m_connection; }

    /// The model to ask for: the arm's, the only one, the only one that is loaded, or the one that the command names.
    /// Otherwise it gives nothing, and raises a doubt. Asking for another could make the server load it.
    std::string chooseModel(const std::vector<std::string>& listed, const std::vector<std::string>& loaded);
    /// For a server that takes a request with a seed out of its batch.
    void sendNoBackgroundSeeds() { m_rejectsBackgroundSeed = true; }

private:
    Json pastedBody(const Request& request) const;

    Connection m_connection;
    std::string m_doubtAboutModel;
    std::set<std::string> m_rejected;
    bool m_rejectsBackgroundSeed = false;
    bool m_behindLiteLlm = false;
};

bool isChat(const Request& request);
/// Tools, a response format and pictures cannot be put in a rendered prompt.
bool needsChatRoute(const Request& request);
/// The ids in a tokenizer's reply.
std::vector<int> idsIn(const Json& reply);
/// The study's `extra` and the prompt's, as one object.
Json extraOf(const Request& request);
/// Those fields of a prompt's `extra` that the study's request sets in their place.
std::vector<std::string> overriddenFieldsOf(const Prompt& prompt);
/// A request to embed a text, or if the route ranks, one to rank some documents for it. `fields` are added to it.
Prompt vectorRequest(const std::string& route, const std::string& text, const Json& fields,
                     const char* keyOfInputs = nullptr);
/// `extra`, with these fields moved into the object `name`. Outside it, the server would silently ignore them.
Json nestedUnder(const char* name, Json extra, std::initializer_list<const char*> fields);
/// Adds nothing for a null.
void addFact(Facts& facts, const char* name, const Json& value);

} // namespace neartie
