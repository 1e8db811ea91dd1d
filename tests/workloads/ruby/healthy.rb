# The same few types at every call, so it warms up and then rests.
Parcel = Struct.new(:grams, :zone)

def postage(parcels)
  parcels.reject { |parcel| parcel.grams.zero? }.sum { |parcel| parcel.grams * parcel.zone }
end

def initials(names)
  names.split(',').map { |name| name[0] }.join
end

parcels = (0...150).map { |number| Parcel.new(number % 7 * 100, number % 3 + 1) }
puts 'READY'
$stdout.flush
loop do
  25.times do
    postage(parcels)
    initials('north,south,east')
  end
  sleep 0.01
end
